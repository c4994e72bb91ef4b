"""What condor_adstash stores in Elasticsearch or OpenSearch, or writes to files."""
