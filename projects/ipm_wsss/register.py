"""Importing this makes every module available by name in MMSegmentation's registries.

In a config: `custom_imports = dict(imports=["ipm_wsss.register"])`.
"""

# ruff: noqa: F401
from .datasets import augmentation, features, loading, pixels, sampler, tagged
from .engine import (
    closed_form_loop,
    concurrent_loop,
    divergence_hook,
    loop,
    progress_hook,
    pseudo_label_hook,
    resume_hook,
    runner,
    stage_test_loop,
    trial_loop,
    weights_hook,
)
from .evaluation import metric
from .lessons import loop as lesson_loop
from .lessons import sampling, tutor
from .models import (
    affinity_network,
    blended_seeds,
    cam_classifier,
    deeplabv2,
    detail_segmentor,
    edge_network,
    eps_classifier,
    feature_extractor,
    ipm_classifier,
    patch_segmentor,
    refined_segmentor,
    seam_classifier,
)
from .models.backbones import dinov2, resnet, resnet38, stored, timm_vit
from .models.heads import affinity as affinity_head
from .models.heads import (
    cam,
    detail,
    eps,
    instances,
    irnet,
    patch_mlp,
    prototypes,
    seam,
    three_branch,
)
from .models.heads import deeplabv2 as deeplabv2_head
from .models.losses import ipm as ipm_losses
from .models.necks import ipm
from .refiners import affinity, chain, confident, crf, decoder, sam, sam_trial, walk
