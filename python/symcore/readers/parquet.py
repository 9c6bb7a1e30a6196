"""Parquet."""

import polars as pl

from symcore.readers.grid import TOP, needed_columns
from symcore.readers.options import Options
from symcore.readers.source import Source, refusing_damage


def table(source: Source, options: Options) -> pl.DataFrame:
    with refusing_damage("Parquet file", pl.exceptions.PanicException):
        scan = pl.scan_parquet(source.data)
        names = needed_columns(scan.head(TOP).collect(), scan.select(pl.len()).collect().item(), options)
        return pl.read_parquet(source.data, columns=names)
