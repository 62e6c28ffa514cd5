"""Tokens, stems and tf-idf, shared by help, movies and news."""
