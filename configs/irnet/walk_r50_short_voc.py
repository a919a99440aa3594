_base_ = "walk_r50_paper_voc.py"

run_dir = "work_dirs/short"

model = dict(
    refiners=dict(
        walk=dict(
            network=dict(displacement_head=None, backbone=dict(strides=(1, 2, 2, 2))),
            flip=False,
            pad_to=0,
        )
    )
)
