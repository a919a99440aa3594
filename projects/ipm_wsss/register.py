"""Importing this makes every module available by name in MMSegmentation's registries.

In a config: `custom_imports = dict(imports=["ipm_wsss.register"])`.
"""

# ruff: noqa: F401
from .datasets import augmentation, loading, sampler, tagged
from .engine import loop, progress_hook, pseudo_label_hook, weights_hook
from .evaluation import metric
from .models import cam_classifier, deeplabv2, edge_network, ipm_classifier
from .models.backbones import resnet
from .models.heads import cam, irnet, three_branch
from .models.heads import deeplabv2 as deeplabv2_head
from .models.losses import ipm as ipm_losses
from .models.necks import ipm
from .refiners import chain, confident, crf, walk
