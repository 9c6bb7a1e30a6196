"""The statistics that users can name, each with its module in this package and its class there."""

STATISTICS = {
    "entropy": "entropy:Entropy",
    "information": "information:Information",
    "blocks": "blocks:Blocks",
    "curve": "curve:Curve",
    "repetition-rate": "repetition_rate:RepetitionRate",
    "c-r": "rule:CR",
    "u-r": "rule:UR",
    "lz-rate": "lz_rate:LzRate",
    "mattr": "mattr:Mattr",
    "unseen": "unseen:Unseen",
}
