"""How good is a whole pipeline? A study is a budget for the samples of several rules over one corpus."""
