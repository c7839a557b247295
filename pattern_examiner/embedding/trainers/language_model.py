"""The network of the feed-forward language model. Importing this imports torch."""

import torch
from torch import nn

_CUTOFFS = (500, 5000, 50_000)


class LanguageModel(nn.Module):
    """P(word | history) = softmax(U · tanh(H · [C(w₁) … C(wₙ)] + d) + b), where C holds the word vectors.

    The softmax is adaptive (Grave et al. 2017): rare words cost time only when they occur.
    """

    def __init__(self, words: int, dimensions: int, history: int, hidden_size: int) -> None:
        super().__init__()
        classes = words + 1
        self.projection = nn.Embedding(classes, dimensions, sparse=True)
        # With torch's default spread of 1, a rare word's vector would stay mostly noise.
        nn.init.normal_(self.projection.weight, std=0.01)
        self.hidden = nn.Linear(history * dimensions, hidden_size)
        cutoffs = [cutoff for cutoff in _CUTOFFS if cutoff < words] or [words]
        self.output = nn.AdaptiveLogSoftmaxWithLoss(
            hidden_size, classes, cutoffs, div_value=2, head_bias=True
        )

    def forward(self, history: torch.Tensor, word: torch.Tensor) -> torch.Tensor:
        """The mean of −log P(word | history). Shapes: (n, history), (n,) -> ()."""
        return self.output(torch.tanh(self.hidden(self.projection(history).flatten(1))), word).loss
