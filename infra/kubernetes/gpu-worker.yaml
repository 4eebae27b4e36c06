apiVersion: apps/v1
kind: Deployment
metadata:
  name: tenfold-gpu-worker
spec:
  replicas: 1
  selector:
    matchLabels: { app: tenfold-gpu-worker }
  template:
    metadata:
      labels: { app: tenfold-gpu-worker }
    spec:
      # A step saves its checkpoint within this.
      terminationGracePeriodSeconds: 40
      automountServiceAccountToken: false
      securityContext: { runAsNonRoot: true, runAsUser: 1000, fsGroup: 1000, seccompProfile: { type: RuntimeDefault } }
      containers:
        - name: worker
          image: tenfold-gpu
          args: [worker, --device, webgpu]
          envFrom:
            - secretRef: { name: tenfold }
          resources:
            requests: { cpu: '2', memory: 4Gi }
            limits: { memory: 8Gi, nvidia.com/gpu: 1 }
          securityContext:
            { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: [ALL] } }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: data, emptyDir: {} }
        - { name: tmp, emptyDir: {} }
