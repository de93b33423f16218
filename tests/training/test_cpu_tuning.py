import platform
import resource

import pytest
import torch

from hf_relex.training.cpu_tuning import ByteDropout, keep_freed_memory


def test_byte_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = ByteDropout(0.1)(torch.ones(100_001, 8))
    assert (dropped == 0).float().mean(0).tolist() == pytest.approx([0.1] * 8, abs=0.01)
    assert dropped.mean().item() == pytest.approx(1, abs=0.005)
    assert ByteDropout(0.1).eval()(torch.ones(3)).tolist() == [1, 1, 1]


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="needs glibc")
def test_a_large_tensor_reuses_the_pages_of_a_freed_one():
    def faults_to_fill(values):
        before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
        torch.ones(values)
        return resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before

    keep_freed_memory()
    faults_to_fill(2**25)
    assert faults_to_fill(2**24) < 1000  # of 16,384 pages
