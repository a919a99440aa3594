"""`python pretend_gpu.py DATA OUT`: tiny runs on a CUDA device that is only pretended.

Its tensors say that they are on the GPU, and hold their numbers on the CPU. Mixing them with
other tensors is an error, as it is there. It prints the most waits for the GPU that a batch of each
stage had, and which stages used what Apple's GPUs lack. Gradients are not computed, since
autograd would ask the real driver. All this patches torch for good, so it needs its own process.
"""

import json
import sys
import threading
from collections import defaultdict
from pathlib import Path

import mmengine.device.utils
import mmengine.runner.runner
import torch
from mmengine.model import BaseModel
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map

GPU, CPU = torch.device("cuda", 0), torch.device("cpu")
COPIES, INDEXING = {"copy_", "_to_copy"}, {"index", "index_put", "index_put_", "_index_put_impl_"}
# The size or the value of these results has to reach Python.
WAITING = {"_local_scalar_dense", "nonzero", "unique_consecutive", "_unique2", "bincount", "equal"}
WAITING |= {"masked_select", "_linalg_check_errors"}


class Tally(threading.local):
    waits, operations, beyond_mps = 0, 0, False


tally = Tally()


class OnGpu(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    @staticmethod
    def __new__(cls, numbers):
        strides = dict(strides=numbers.stride()) if numbers.layout == torch.strided else {}
        own = cls._make_wrapper_subclass(
            cls, numbers.shape, dtype=numbers.dtype, device=GPU, **strides
        )
        own.numbers = numbers
        return own

    @classmethod
    def __torch_dispatch__(cls, operation, _, arguments=(), options=None):
        return computed(operation, arguments, options or {})

    def __repr__(self):
        return f"OnGpu({self.numbers})"

    def tolist(self):
        return self.cpu().tolist()

    def backward(self, *_, **__):
        pass


class Factories(TorchDispatchMode):
    """Catches the calls that name the GPU without having a tensor on it."""

    def __torch_dispatch__(self, operation, _, arguments=(), options=None):
        return computed(operation, arguments, options or {})


def computed(operation, arguments, options):
    name, given = operation._opname, tree_leaves((arguments, options))
    there = [each for each in given if isinstance(each, OnGpu)]
    here = [each for each in given if type(each) is not OnGpu and torch.is_tensor(each)]
    wanted = options.get("device")
    lands_there = torch.device(wanted).type == "cuda" if wanted else bool(there)
    if not (there or lands_there):
        return operation(*arguments, **options)

    strays = [each for each in here if each.dim()]
    indexes = name in INDEXING and isinstance(arguments[0], OnGpu)
    if there and name not in COPIES and any(x.is_floating_point() or not indexes for x in strays):
        raise RuntimeError(f"{operation} got tensors on two devices")
    by_mask = indexes and any(x is not None and x.dtype == torch.bool for x in arguments[1])
    blocking = name in COPIES and not (options.get("non_blocking") or True in arguments[2:])
    crosses = bool(strays) or not (there and lands_there)
    tally.waits += name in WAITING or by_mask or (crosses and (blocking or indexes))
    tally.operations += not operation.is_view

    plain, named = tree_map(lambda x: getattr(x, "numbers", x), (arguments, options))
    result = operation(*plain, **(named | dict(device=CPU) if wanted else named))
    if operation._schema.is_mutable and torch.is_tensor(result):
        target = options.get("out", arguments[0])
        return target if target.shape == result.shape else OnGpu(result)

    def landed(each):
        if not (lands_there and torch.is_tensor(each)):
            return each
        tally.beyond_mps |= each.dtype == torch.float64
        return OnGpu(each)

    return tree_map(landed, result)


def in_this_thread(*_):
    torch._C._set_only_lift_cpu_tensors(True)
    Factories().__enter__()


def pretend():
    cuda, generator, sparse = torch.cuda, torch.Generator, torch.sparse_csr_tensor
    answers = dict(is_available=True, device_count=1, current_device=0, _lazy_init=None)
    answers |= dict(get_device_capability=(9, 0), get_device_name="pretended GPU")
    answers |= dict(is_bf16_supported=True, is_current_stream_capturing=False, manual_seed_all=None)
    answers |= dict(max_memory_allocated=0, reset_peak_memory_stats=None, get_arch_list=["sm_90"])
    for name, answer in answers.items():
        setattr(cuda, name, lambda *_, answer=answer, **__: answer)
    cuda.set_device = in_this_thread
    torch.backends.cuda.is_built = lambda: True
    torch.backends.cudnn.enabled = False
    torch.accelerator.current_accelerator = lambda *_, **__: None
    torch._C._ensureCUDADeviceGuardSet()
    torch.__future__.set_overwrite_module_params_on_conversion(True)
    mmengine.device.utils.DEVICE, mmengine.runner.runner.collect_env = "cuda", dict

    def attention(queries, keys, values):
        return (queries @ keys.mT * queries.shape[-1] ** -0.5).softmax(dim=-1) @ values

    def sparse_there(*parts, **options):
        tally.beyond_mps = True
        return OnGpu(sparse(*(getattr(each, "numbers", each) for each in parts), **options))

    class Generator(generator):
        def __new__(cls, *_):
            return generator()

    torch.nn.functional.scaled_dot_product_attention = attention
    torch.sparse_csr_tensor, torch.Generator = sparse_there, Generator
    in_this_thread()


def count_each_batch(found, stage):
    def counting(step):
        def counted(model, data, **more):
            tally.waits, tally.operations, tally.beyond_mps = 0, 0, False
            result = step(model, data, **more)
            assert next(model.parameters(), OnGpu(torch.zeros(()))).is_cuda
            own = dict(vars(tally), images=len(data["inputs"]))
            found[stage[0]] = {k: max(v, found[stage[0]].get(k, 0)) for k, v in own.items()}
            return result

        return counted

    BaseModel.train_step = counting(BaseModel.train_step)
    BaseModel.test_step = counting(BaseModel.test_step)


def main(data, out):
    import ipm_wsss.register  # noqa: F401
    from ipm_wsss.cli.main import main as command
    from ipm_wsss.engine import loaders
    from ipm_wsss.pipeline.work import Worker
    from support import TINY_DINO, paint, tiny

    found, stage, do = defaultdict(dict), [""], Worker.do

    def noting(worker, job, *more):
        stage[0] = f"{recipe} {job.stage.name}"
        do(worker, job, *more)

    Worker.do, loaders._workers = noting, lambda _: 0
    count_each_batch(found, stage)
    pretend()
    saliency = ["--saliency", f"{data}/SegmentationClass"]
    short = ["train_cfg.max_iters=1", "masks.model.refiners.walk.steps=4"]
    for recipe, words, options in (
        ("dino", [], [*TINY_DINO, short[0], "model.test_cfg.least_peak=0"]),
        ("dino", ["--until", "masks"], [*TINY_DINO, short[0], "lessons.model.steps=(1,0)"]),
        ("irnet-ipm", [], [*tiny("irnet-ipm"), *short]),
        ("seam", ["--until", "masks"], [*tiny("seam"), *short]),
        ("eps", ["--until", "masks", *saliency], [*tiny("eps"), short[0]]),
    ):
        if (mask := Path(out, recipe, "masks/shapes_0002.png")).exists():
            paint(mask, 3, corner=40)
        words = ["run", data, "--out", f"{out}/{recipe}", "--recipe", recipe, *words]
        assert command([*words, "--cfg-options", *options]) == 0
    print(json.dumps(found))


if __name__ == "__main__":
    main(*sys.argv[1:])
