"""The models and GPUs that can be asked for by name. The figures are in `data/`."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from models.base.bounds import quoted
from models.base.data_files import read_table
from models.base.errors import InputError
from models.setup.gpu import Gpu
from models.setup.hugging_face.hf_config import shape_from_file
from models.setup.shape import PUBLISHED, Shape

# An H100 whose driver reports 81,559 MiB gives vLLM 79.19 GiB. Assumed alike for the others.
_DRIVER_RESERVED_MIB = 468


def _gpu(gpu_id: str, entry: Mapping[str, Any]) -> Gpu:
    rates = {
        f"{name}_flops_per_s": entry[f"{name}_tflops"] * 1e12
        for name in ("bf16", "fp8", "fp4", "int8")
        if f"{name}_tflops" in entry
    }
    if "network_gb_per_s" in entry:
        rates["network_bytes_per_s"] = entry["network_gb_per_s"] * 1e9
    return Gpu(
        id=gpu_id,
        label=entry["label"],
        vendor=entry["vendor"],
        family=entry["family"],
        memory_bytes=(entry["driver_mib"] - _DRIVER_RESERVED_MIB) * 2**20,
        bandwidth_bytes_per_s=entry["bandwidth_gb_per_s"] * 1e9,
        link_bytes_per_s=entry["link_gb_per_s"] * 1e9,
        link_shape=entry["link_shape"],
        gpus_on_link=entry["gpus_on_link"],
        token_budget=entry["token_budget"],
        default_max_batch=entry["default_max_batch"],
        **rates,
    )


MODELS: dict[str, Shape] = {
    model_id: Shape(id=model_id, **entry) for model_id, entry in read_table("models.toml").items()
}
GPUS: dict[str, Gpu] = {
    gpu_id: _gpu(gpu_id, entry) for gpu_id, entry in read_table("gpus.toml").items()
}


def find_model(name: str | Path, extra: Mapping[str, Shape] | None = None) -> Shape:
    """A model by id or label, or from the path of a Hugging Face `config.json` or its folder.

    `extra` holds models from outside the catalogue, such as a profile's.
    """
    choices = {**MODELS, **(extra or {})}
    if isinstance(name, str):
        spelling = _plain(name)
        # Tuning for chat does not change a model's shape.
        untuned = spelling.removesuffix("-instruct").removesuffix("-it")
        first_release = spelling.removesuffix("-v0.1").removesuffix("-instruct")
        for wanted in (spelling, untuned, first_release):
            for model in choices.values():
                if wanted in (_plain(model.id), _plain(model.label)):
                    return model
    if isinstance(name, Path) or (isinstance(name, str) and _means_a_file(name.strip())):
        return identify(shape_from_file(Path(str(name).strip())), extra)
    raise InputError(
        f"unknown model {quoted(name)}; give the path of a config.json or one of "
        + ", ".join(choices)
    )


def identify(shape: Shape, extra: Mapping[str, Shape] | None = None) -> Shape:
    """The known model with exactly this shape, whose measurements then apply; or else `shape`.

    It keeps the precision that `shape` was published in.
    """
    for model in {**MODELS, **(extra or {})}.values():
        if _identity(model) != _identity(shape):
            continue
        said_more = shape.published_group or shape.published_plain_parameters
        if shape.published_weights == model.published_weights and not said_more:
            return model
        published = replace(model, **{name: getattr(shape, name) for name in PUBLISHED})
        return model if published == model else published
    return shape


def _identity(shape: Shape) -> tuple[object, ...]:
    return shape.dimensions, shape.max_context, shape.vision_parameters


def find_gpu(name: str, extra: Mapping[str, Gpu] | None = None) -> Gpu:
    """A GPU by id or label. `extra` holds devices from outside the catalogue."""
    choices = {**GPUS, **(extra or {})}
    if isinstance(name, str):
        for gpu in choices.values():
            label = _plain(gpu.label)
            if _plain(name) in (_plain(gpu.id), label, label.removesuffix("-sxm")):
                return gpu
    raise InputError(f"unknown gpu {quoted(name)}; choose one of {', '.join(choices)}")


def _plain(name: str) -> str:
    return "-".join(name.lower().replace("_", " ").split())


def _means_a_file(name: str) -> bool:
    try:
        return name.lower().endswith(".json") or (name != "" and Path(name).exists())
    except OSError:  # too long to be a path
        return False
