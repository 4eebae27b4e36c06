apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [cpu-worker.yaml, gpu-worker.yaml, serve.yaml]
# Give each a newName where you have pushed it.
images:
  - { name: tenfold, newTag: 0.4.0 }
  - { name: tenfold-gpu, newTag: 0.4.0 }
