_base_ = "dino.py"

stages = dict(
    ipm=dict(
        _delete_=True,
        train="ipm/ipm-dino_voc.py",
        copies={
            "model.backbone": "prototypes.model.backbone",
            "model.head": "prototypes.model.head",
        },
        cost=1,
    ),
    seeds=dict(weights_of="ipm"),
)
