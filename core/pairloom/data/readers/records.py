"""Parquet and JSON: formats whose cells have types."""

import pyarrow as pa
import pyarrow.parquet as pq

from pairloom.data import limits


def load_parquet(name: str, file: pa.NativeFile) -> pa.Table:
    parquet = pq.ParquetFile(file)
    limits.check_shape(name, parquet.metadata.num_rows, parquet.metadata.num_columns)
    return parquet.read()
