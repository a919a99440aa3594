Import:
- configs/deeplabv2/metafile.yaml
- configs/dino/metafile.yaml
- configs/eps/metafile.yaml
- configs/ipm/metafile.yaml
- configs/irnet/metafile.yaml
- configs/seam/metafile.yaml
