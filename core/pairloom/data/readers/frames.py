"""A DataFrame in memory."""

import pandas as pd
import pyarrow as pa

from pairloom.data.dataset import Dataset
from pairloom.data.readers.decimals import with_decimal_marks
from pairloom.data.readers.headers import unique_names
from pairloom.data.readers.options import ReadOptions
from pairloom.data.readers.records import typed_dataset, with_range_index


def frame_dataset(name: str, frame: pd.DataFrame, options: ReadOptions) -> Dataset:
    frame = frame.set_axis(unique_names([str(column) for column in frame.columns]), axis=1)
    for column in frame.columns[frame.dtypes == "object"]:
        try:
            pa.array(frame[column], from_pandas=True)
        except pa.ArrowException:  # such as numbers among words
            frame[column] = frame[column].astype("str")
    dataset = typed_dataset(name, with_range_index(pa.Table.from_pandas(frame)), options)
    return with_decimal_marks(dataset, options.decimal, point_is_usual=True)
