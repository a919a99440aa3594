Collections:
- Name: EPS
  License: Apache License 2.0
  Metadata:
    Training Data:
    - voc-mini
  Paper:
    Title: 'Railroad is not a Train: Saliency as Pseudo-pixel Supervision for Weakly Supervised Semantic Segmentation'
  README: configs/eps/README.md
  Frameworks:
  - PyTorch
Models:
- Name: eps_r50_short_voc
  In Collection: EPS
  Config: configs/eps/eps_r50_short_voc.py
  Metadata:
    Training Data: voc-mini
    Training Resources: 2 CPU cores
  Results:
  - Task: Weakly Supervised Semantic Segmentation
    Dataset: voc-mini train
    Metrics:
      mIoU: 59.6
  Framework: PyTorch
- Name: eps-masks_short_voc
  In Collection: EPS
  Config: configs/eps/masks_short_voc.py
  Metadata:
    Training Data: voc-mini
    Training Resources: 2 CPU cores
  Results:
  - Task: Weakly Supervised Semantic Segmentation
    Dataset: voc-mini train
    Metrics:
      mIoU: 64.3
  Framework: PyTorch
