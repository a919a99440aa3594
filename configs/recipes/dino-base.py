_base_ = "dino.py"

stages = dict(
    features=dict(
        options={
            "model.backbone.size": "base",
            "model.backbone.weights": "hf://facebook/dinov2-with-registers-base",
            "model.backbone.registers": 4,
        },
        cost=20,
    )
)
