import threading

import pytest
import torch
from mmengine.hooks import Hook
from mmengine.model import BaseModel
from mmengine.runner import Runner
from torch.utils.data import DataLoader

from ipm_wsss.engine import concurrent_loop


class Pairs(BaseModel):
    """Finishes a batch only while another is in hand."""

    def __init__(self, fails_on=None):
        super().__init__()
        self.both, self.fails_on = threading.Barrier(2, timeout=30), fails_on

    def forward(self, *_, **__):
        raise NotImplementedError

    def test_step(self, batch):
        self.both.wait()
        if batch == self.fails_on:
            raise ValueError("a bad image")
        return [(int(batch), torch.get_num_threads(), torch.is_grad_enabled())]


class Collect(Hook):
    def __init__(self):
        self.seen = []

    def after_test_iter(self, runner, batch_idx, data_batch=None, outputs=None):
        self.seen += outputs


@pytest.fixture
def label(tmp_path, monkeypatch):
    def run(model):
        hook = Collect()
        Runner(
            model,
            str(tmp_path),
            test_dataloader=DataLoader(range(12)),
            test_cfg=dict(type="ConcurrentTestLoop", threads=2),
            test_evaluator=[],
            custom_hooks=[hook],
            default_scope="mmseg",
        ).test()
        return hook.seen

    monkeypatch.setattr(concurrent_loop, "on_gpu", lambda: False)
    before = torch.get_num_threads()
    torch.set_num_threads(4)
    yield run
    torch.set_num_threads(before)


def test_batches_share_the_cores_and_reach_the_hooks_in_order(label):
    assert label(Pairs()) == [(number, 2, False) for number in range(12)]
    assert torch.get_num_threads() == 4


def test_an_error_in_a_thread_fails_the_test_and_gives_the_cores_back(label):
    with pytest.raises(ValueError, match="a bad image"):
        label(Pairs(fails_on=3))
    assert torch.get_num_threads() == 4
