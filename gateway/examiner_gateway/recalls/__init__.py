"""How much does a rule miss? A recall audit is a goal on a sample of passages."""
