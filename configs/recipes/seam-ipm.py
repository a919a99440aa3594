_base_ = "seam.py"

stages = dict(
    ipm=dict(
        _delete_=True,
        train="ipm/ipm-seam_{net}_{schedule}_voc.py",
        copies={
            "model.backbone": "classifier.model.backbone",
            "model.head": "classifier.model.head",
        },
        cost=dict(short=3, paper=850),
    ),
    seeds=dict(weights_of="ipm"),
)
