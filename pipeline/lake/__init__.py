"""The record: immutable Parquet files, and the manifests that commit them."""
