"""Trains the decoder further on what a person marked, and keeps it from forgetting the rest."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from mmengine.dist import all_gather_object
from mmseg.registry import MODELS
from torch import Tensor

from ..models.base import Samples, StageModel, has_background
from ..ops.colours import COLOUR_CHANNELS
from ..ranges import Count, NonNegative, Positive, Share, Whole
from ..store.weights import load_weights
from ..structures import IGNORE
from .pixels import PixelTable
from .sampling import HINTED, MENDED, UNMARKED
from .second_opinion import reconsidered

_PIXELS = 384  # of each of the two kinds, in a step
_USUAL_IMAGES = 200
_RATE, _DROPOUT = 3e-3, 0.2
_SHARPNESS = 2  # of what the decoder is to keep
_MARKED_BALANCE = 0.1  # more than the head's own, because true masks are thinner than drafts


@MODELS.register_module()
class Tutor(StageModel):
    """It collects the pixels that `SampleLesson` draws, and `conclude` teaches them.

    Args:
        network, weights: The config of a `DetailSegmentor`, and its trained checkpoint.
        memory: What it knew about all the other images weighs as much as so many mended masks.
        hint: And the clicks or scribbles of one class in one image as so many. They lie where
            it errs, so with much more weight it would err the other way.
        margin: See `second_opinion.reconsidered`.
        steps: So many, and so many more for each mended mask.
    """

    relearnt: Tensor

    def __init__(
        self,
        network: dict,
        weights: str | None = None,
        memory: Positive = 4,
        hint: NonNegative = 0.002,
        margin: Share = 0.15,
        steps: tuple[Count, Whole] = (100, 3),
    ) -> None:
        super().__init__()
        self.network, self.weights = MODELS.build(network), weights
        self.memory, self.hint, self.margin, self.steps = memory, hint, margin, steps
        self.register_buffer("relearnt", torch.zeros(self.network.num_classes))
        self._seen: dict[str, PixelTable] = {}

    def init_weights(self) -> None:
        assert self.weights, "give the weights of the decoder"
        load_weights(self.network, self.weights)

    def predict(self, inputs: Sequence[Tensor], samples: Samples) -> Samples:
        for pixels, sample in zip(inputs, samples, strict=True):
            labels = sample.gt_sem_seg.data.flatten().cpu()
            known = labels != IGNORE
            allowed = torch.zeros(self.network.num_classes, dtype=torch.bool)
            allowed[[*sample.tags, *labels[known].unique().tolist()]] = True
            allowed[0] = has_background(sample)
            self._seen[sample.image_id] = PixelTable(
                inputs=pixels[:, 0].T.cpu(),
                labels=labels,
                areas=sample.pixel_areas.flatten().cpu(),
                allowed=allowed.expand(len(labels), -1),
                images=torch.zeros_like(labels),
                lessons=torch.full_like(labels, sample.lesson),
            ).rows(known)
        return samples

    def conclude(self) -> None:
        """Every rank does all of this, which is too little work to share."""
        seen = {name: own for rank in all_gather_object(self._seen) for name, own in rank.items()}
        tables = (seen[name] for name in sorted(seen))
        table = PixelTable.joined([t._replace(images=t.images + n) for n, t in enumerate(tables)])
        table = table.to(self.network.decode_head.areas.device)
        self._seen.clear()
        marked, others = (table.rows(x) for x in (table.lessons > 0, table.lessons == UNMARKED))
        if len(marked.labels):
            self._teach(marked, others if len(others.labels) else marked)

    def _teach(self, marked: PixelTable, others: PixelTable) -> None:
        head, generator = self.network.decode_head.train(), torch.Generator().manual_seed(0)
        weights = self._weights(marked)
        targets = self._to_keep(marked, weights, others)
        mended = len(marked.images[marked.lessons == MENDED].unique())
        # More images hold more to forget, so the same way is gone in smaller steps.
        care = max(1, len(others.images.unique()) // _USUAL_IMAGES)
        steps = care * (self.steps[0] + self.steps[1] * mended)
        optimiser = torch.optim.Adam(head.parameters(), _RATE / care)
        schedule = torch.optim.lr_scheduler.PolynomialLR(optimiser, steps)
        for _ in range(steps):
            kept = (torch.rand(marked.inputs.shape[1], generator=generator) >= _DROPOUT).float()
            kept[:-COLOUR_CHANNELS] /= 1 - _DROPOUT
            kept[-COLOUR_CHANNELS:] = 1
            new, old = (
                torch.randint(len(each.labels), (_PIXELS,), generator=generator)
                for each in (marked, others)
            )
            some = marked.rows(new)
            inputs = torch.cat([some.inputs, others.inputs[old]]).mul_(kept.to(weights.device))
            taught, remembered = self._logits(inputs).chunk(2)
            errors = F.nll_loss(some.within_tags(taught), some.labels, reduction="none")
            loss = weights.sum() * (errors @ weights[new]) / weights[new].sum().clamp_min(1e-12)
            loss = loss + self.memory * F.cross_entropy(remembered, targets[old])
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()

    def _weights(self, marked: PixelTable) -> Tensor:
        """The mended masks have 1 each on average, and each class's hints in an image `hint`."""
        head, mended = self.network.decode_head, marked.lessons == MENDED
        weights = marked.areas * head.shares()[marked.labels] ** -(head.balance + _MARKED_BALANCE)
        weights *= len(marked.images[mended].unique()) / weights[mended].sum().clamp_min(1e-12)
        groups = marked.images * (IGNORE + 1) + marked.labels
        _, group, sizes = groups.unique(return_inverse=True, return_counts=True)
        return torch.where(marked.lessons == HINTED, self.hint / sizes[group], weights)

    def _to_keep(self, marked: PixelTable, weights: Tensor, others: PixelTable) -> Tensor:
        """[P, classes]: the others' probabilities, weighted as the head's own training does."""
        head, rows = self.network.decode_head, marked.lessons == MENDED
        shares, mended = head.shares(), marked.rows(rows)
        prior = (head.balance - head.final_balance) * shares.log()
        with torch.no_grad():
            logits = others.within_tags(self._logits(others.inputs))
            own = self._logits(mended.inputs) if rows.any() else None
        if own is not None:
            logits, self.relearnt = reconsidered(
                mended, others, (own, logits), weights[rows], prior, self.margin
            )
        chances = (_SHARPNESS * (logits + prior) + head.final_balance * shares.log()).softmax(dim=1)
        targets = chances * shares**-head.balance * others.areas[:, None]
        return targets / targets.sum(dim=1).mean()

    def _logits(self, inputs: Tensor) -> Tensor:
        grid = inputs.T[None, :, None]
        parts = (grid[:, :-COLOUR_CHANNELS], grid[:, -COLOUR_CHANNELS:])
        return self.network.decode_head(parts)[0, :, 0].T
