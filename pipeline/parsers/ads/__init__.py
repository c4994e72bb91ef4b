"""ClassAds of jobs, attempts and daemons."""
