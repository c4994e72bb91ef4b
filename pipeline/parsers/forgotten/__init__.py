"""What is left of records when their jobs or people are forgotten."""
