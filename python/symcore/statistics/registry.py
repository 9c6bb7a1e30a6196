"""The statistics that users can name, each with its module in this package and its class there."""

STATISTICS = {
    "entropy": "entropy:Entropy",
    "information": "information:Information",
    "blocks": "blocks:Blocks",
    "curve": "curve:Curve",
    "repetition-rate": "repetition_rate:RepetitionRate",
    "c-r": "rule:CR",
    "u-r": "rule:UR",
}
