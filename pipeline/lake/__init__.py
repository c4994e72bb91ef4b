"""The lake keeps every record that was read, in immutable Parquet files. A JSON manifest commits each batch of them."""
