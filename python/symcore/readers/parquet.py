"""Parquet."""

import polars as pl

from symcore.columns import is_scalar
from symcore.readers.grid import TOP, holds_names, needed_columns
from symcore.readers.options import Options
from symcore.readers.source import Source, refusing_damage


def table(source: Source, options: Options) -> pl.DataFrame:
    with refusing_damage("Parquet file", pl.exceptions.PanicException):
        scan = pl.scan_parquet(source.data)
        top, rows = scan.head(TOP).collect(), scan.select(pl.len()).collect().item()
        keys = [name for name in top.columns if holds_names([name], options.text_columns)]

        def describes(name: str) -> bool:
            """A column that already varies within a text in the first rows is not loaded."""
            if not is_scalar(top[name].dtype):
                return False
            return not keys or options.max_pause is not None or top[[*keys, name]].n_unique() == top[keys].n_unique()

        return pl.read_parquet(source.data, columns=needed_columns(top.columns, rows, options, describes))
