_base_ = "confident_paper_voc.py"

run_dir = "work_dirs/short"

# At half the size, so the kernels are half as wide.
model = dict(crf=dict(steps=5, gaussian_xy=1.5, bilateral_xy=25))
test_dataloader = dict(
    dataset=dict(
        pipeline=[
            dict(type="LoadPhoto", max_side=256),
            dict(type="LoadSeeds"),
            dict(type="PackTaggedInputs"),
        ]
    )
)
