_base_ = "irnet.py"

stages = dict(
    ipm=dict(
        _delete_=True,
        train="ipm/ipm-irnet_r50_{schedule}_voc.py",
        copies={
            "model.backbone": "classifier.model.backbone",
            "model.head": "classifier.model.head",
        },
        cost=dict(short=3, paper=87),
    ),
    seeds=dict(weights_of="ipm"),
)
