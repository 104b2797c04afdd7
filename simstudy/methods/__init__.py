"""What a method is given, and how estimators become methods."""
