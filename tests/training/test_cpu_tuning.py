import pytest
import torch

from hf_relex.training.cpu_tuning import ByteDropout


def test_byte_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = ByteDropout(0.1)(torch.ones(100_001, 8))
    assert (dropped == 0).float().mean(0).tolist() == pytest.approx([0.1] * 8, abs=0.01)
    assert dropped.mean().item() == pytest.approx(1, abs=0.005)
    assert ByteDropout(0.1).eval()(torch.ones(3)).tolist() == [1, 1, 1]
