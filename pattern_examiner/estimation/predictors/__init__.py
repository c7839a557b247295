"""The model that guesses each answer, and what it can start from. The draws correct its guesses."""
