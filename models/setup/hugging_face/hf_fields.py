"""The fields of a Hugging Face config, whatever a family calls them or leaves unsaid."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from models.base.bounds import quoted, require_integer
from models.base.data_files import read_table
from models.base.errors import InputError
from models.base.records import lower_keys
from models.base.words import _

_OTHER_NAMES = {
    "num_hidden_layers": ("n_layer", "n_layers", "num_layers", "depth", "vt_num_hidden_layers"),
    "hidden_size": ("n_embd", "n_embed", "d_model", "vt_hidden_size"),
    "num_attention_heads": ("n_head", "n_heads", "num_heads", "attention_heads"),
    "num_key_value_heads": ("num_kv_heads", "n_head_kv", "n_kv_heads", "multi_query_group_num"),
    "head_dim": ("kv_channels",),
    "intermediate_size": ("ffn_dim", "n_inner", "ffn_hidden_size", "vt_intermediate_size"),
    "vocab_size": ("padded_vocab_size",),
    "max_position_embeddings": (
        "n_positions",
        "max_seq_len",
        "seq_length",
        "max_sequence_length",
        "model_max_length",
    ),
    "num_local_experts": ("n_routed_experts", "num_experts", "moe_num_experts"),
    "num_experts_per_tok": (
        "experts_per_token",
        "moe_k",
        "moe_topk",
        "num_experts_per_token",
        "top_k_experts",
    ),
    "n_shared_experts": ("num_shared_experts", "moe_num_shared_experts", "num_shared_expert"),
    "first_k_dense_replace": ("num_dense_layers", "moe_layer_start_index"),
    "moe_intermediate_size": ("expert_intermediate_size",),
    "shared_expert_intermediate_size": (
        "moe_shared_expert_intermediate_size",
        "shared_intermediate_size",
    ),
    "decoder_sparse_step": ("interleave_moe_layer_step", "moe_layer_interval"),
    "moe_layer_freq": ("expert_layer_period",),
    "layer_types": ("layers_block_type", "attention_layers"),
    "attn_layer_indices": ("full_attn_idxs",),
    "tie_word_embeddings": ("tie_embedding",),
    "conv_kernel": ("mamba_d_conv", "linear_conv_kernel_dim", "conv_l_cache"),
    "conv_bias": ("mamba_conv_bias", "use_conv_bias"),
    "mamba_d_state": ("ssm_state_size",),
    "mamba_n_heads": ("mamba_num_heads",),
    "mamba_n_groups": ("n_groups",),
    "mamba_ssm_dtype": ("mamba_ssm_cache_dtype",),
    "num_channels": ("in_channels", "in_chans"),
    "hidden_act": ("hidden_activation", "activation_function"),
}
# Far above any real model, so that only nonsense is refused.
_LIMITS = {
    "num_hidden_layers": 10_000,
    "num_attention_heads": 10_000,
    "head_dim": 100_000,
    "hidden_size": 1_000_000,
    "max_position_embeddings": 10**9,
    "sliding_window": 10**9,
}
_LIMIT = 10_000_000
# What these name is code of ours, so only a family may set them.
_OURS = frozenset(["state", "sparse", "chunked", "uneven", "projector", "text", "vision", "audio"])


@cache
def _families() -> dict[str, Any]:
    return read_table("families.toml")


def _family(model_type: str) -> dict[str, Any]:
    own: dict[str, Any] = _families().get(model_type, {})
    base = _family(own["like"]) if "like" in own else {}
    return base | own | {"names": base.get("names", {}) | own.get("names", {})}


def is_refused(model_type: str) -> bool:
    """Whether this `model_type` is known to have parts that we would miscount."""
    return model_type in _families()["_refused"]["types"]


def is_family(model_type: str) -> bool:
    """Whether this `model_type` has defaults of its own."""
    return model_type in _families()


class Fields:
    """Checked access to one config, over the defaults that its `model_type` selects."""

    def __init__(
        self, config: Mapping[str, Any], prefix: str = "", family: str | None = None
    ) -> None:
        # A field that went unseen for its capitals would silently take its default.
        self.given, self._prefix = lower_keys(config), prefix
        model_type = self.given.get("model_type")
        self.model_type = model_type if isinstance(model_type, str) else ""
        if is_family(self.model_type.lower()) or is_refused(self.model_type.lower()):
            self.model_type = self.model_type.lower()
        self._defaults = _family(family or self.model_type)

    def __bool__(self) -> bool:
        return bool(self.given)

    def section(self, name: str, family: str | None = None) -> "Fields":
        """A config inside this one, empty when it is absent. `family` overrides its own."""
        section = self.given.get(name) or {}
        if not isinstance(section, Mapping):
            raise InputError(_("{} must be a JSON object, not {}").format(name, quoted(section)))
        return Fields(section, f"{name}.", family)

    def get(self, name: str) -> Any:
        """The raw value, or None. A null in the file switches a default off."""
        return self._find(name)[1]

    def count(self, name: str, default: int | None = None) -> int:
        """A whole number. It may be 0 only where 0 is the default."""
        key, value = self._find(name)
        if value is None:
            if default is None:
                raise InputError(_("{}{} is missing").format(self._prefix, name))
            return default
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        least = 0 if default == 0 else 1
        require_integer(self._prefix + key, value, least, _LIMITS.get(name, _LIMIT))
        return int(value)

    def flag(self, name: str, default: bool = False) -> bool:
        """True or false."""
        if (value := self.get(name)) is None:
            return default
        if value not in (True, False):
            raise InputError(
                _("{}{} must be true or false, not {}").format(self._prefix, name, quoted(value))
            )
        return bool(value)

    def items(self, name: str) -> list[Any]:
        """A list, empty when it is absent."""
        if (value := self.get(name)) is None:
            return []
        if not isinstance(value, list):
            raise InputError(
                _("{}{} must be a list, not {}").format(self._prefix, name, quoted(value))
            )
        return value

    def _find(self, name: str) -> tuple[str, Any]:
        if name in _OURS:
            return name, self._defaults.get(name)
        name = self._defaults["names"].get(name, name)
        for key in (name, *_OTHER_NAMES.get(name, ())):
            if self.given.get(key) is not None:
                return key, self.given[key]
        return name, None if name in self.given else self._defaults.get(name)
