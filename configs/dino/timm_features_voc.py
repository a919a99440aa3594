# features_voc.py with a vision transformer from timm, here the first DINO.
_base_ = "features_voc.py"

model = dict(
    backbone=dict(
        _delete_=True,
        type="TimmViT",
        name="vit_small_patch16_224.dino",
        weights="hf://timm/vit_small_patch16_224.dino",
        patches=432,
        depths=(0.25, 0.5, 1),
    )
)
