"""Pretrained weights from the Hugging Face Hub, downloaded once."""

from pathlib import Path

from huggingface_hub import hf_hub_download, try_to_load_from_cache
from huggingface_hub.errors import GatedRepoError, RepositoryNotFoundError, RevisionNotFoundError

from ..errors import InputError

HUB_PREFIX = "hf://"
HUB_FILE = "model.safetensors"

# What the results were measured with. An upload to one of these must not change a user's masks.
_REVISIONS = {
    "facebook/dinov2-small": "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    "facebook/dinov2-with-registers-base": "a1d738ccfa7ae170945f210395d99dde8adb1805",
    "facebook/sam2.1-hiera-tiny": "de431c4043854a71d8101e17995dfe596bf101a5",
    "timm/resnet50.tv_in1k": "78f3ecfdb38e06d9b8397f662e7ab8fee96026fa",
    "timm/vit_small_patch16_224.dino": "10e440b8a34dfd657a90f2fcaa988c6b6a2f0da4",
}


def downloaded(source: str, remedy: str) -> Path:
    """The file of `hf://owner/name`, or of `hf://owner/name@revision`."""
    repository, _, given = source.removeprefix(HUB_PREFIX).partition("@")
    revision, page = given or _REVISIONS.get(repository), f"https://huggingface.co/{repository}"
    try:
        cached = try_to_load_from_cache(repository, HUB_FILE, revision=revision)
        if isinstance(cached, str):
            return Path(cached)
        return Path(hf_hub_download(repository, HUB_FILE, revision=revision))
    except GatedRepoError as error:
        raise InputError(
            f"{source} is gated. Accept its terms at {page}, and sign in with `hf auth login`."
        ) from error
    except RepositoryNotFoundError as error:
        raise InputError(
            f"The Hugging Face Hub has no repository {repository}. Check its spelling, or, if it "
            "is private, sign in with `hf auth login`."
        ) from error
    except RevisionNotFoundError as error:
        raise InputError(f"{page} has no revision {revision}. Name another after an @.") from error
    except Exception as error:  # the Hub's client raises its HTTP library's errors as well
        raise InputError(
            f"Cannot download {source} ({type(error).__name__}). Fetch {HUB_FILE} from {page} "
            f"another way, and {remedy}."
        ) from error
