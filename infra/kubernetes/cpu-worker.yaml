apiVersion: apps/v1
kind: Deployment
metadata:
  name: tenfold-cpu-worker
spec:
  replicas: 2
  selector:
    matchLabels: { app: tenfold-cpu-worker }
  template:
    metadata:
      labels: { app: tenfold-cpu-worker }
    spec:
      # A step saves its checkpoint within this.
      terminationGracePeriodSeconds: 40
      automountServiceAccountToken: false
      securityContext: { runAsNonRoot: true, runAsUser: 1000, fsGroup: 1000, seccompProfile: { type: RuntimeDefault } }
      containers:
        - name: worker
          image: tenfold
          args: [worker, --threads, '2']
          envFrom:
            - secretRef: { name: tenfold }
          resources:
            requests: { cpu: '2', memory: 4Gi }
            limits: { memory: 6Gi }
          securityContext:
            { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: [ALL] } }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: data, emptyDir: {} }
        - { name: tmp, emptyDir: {} }
