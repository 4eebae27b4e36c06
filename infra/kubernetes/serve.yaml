apiVersion: apps/v1
kind: Deployment
metadata:
  name: tenfold-serve
spec:
  replicas: 2
  strategy:
    rollingUpdate: { maxUnavailable: 0 }
  selector:
    matchLabels: { app: tenfold-serve }
  template:
    metadata:
      labels: { app: tenfold-serve }
    spec:
      # The pause below, and then 25 seconds at most for the requests in hand.
      terminationGracePeriodSeconds: 40
      automountServiceAccountToken: false
      # The Service below would otherwise set variables whose names start with TENFOLD_SERVE.
      enableServiceLinks: false
      securityContext: { runAsNonRoot: true, runAsUser: 1000, fsGroup: 1000, seccompProfile: { type: RuntimeDefault } }
      containers:
        - name: serve
          image: tenfold
          args: [serve, $(TENFOLD_MODEL), --host, 0.0.0.0]
          env:
            - { name: TENFOLD_THREADS, value: '2' }
          # It needs TENFOLD_MODEL, as NAME@ALIAS, and TENFOLD_SERVE_TOKEN, beside the store's settings.
          envFrom:
            - secretRef: { name: tenfold }
          ports:
            - { name: http, containerPort: 7020 }
          # The port opens once the model is downloaded and warm.
          startupProbe: { httpGet: &health { path: /health, port: http }, periodSeconds: 2, failureThreshold: 300 }
          readinessProbe: { httpGet: *health, periodSeconds: 5, timeoutSeconds: 3 }
          livenessProbe: { httpGet: *health, periodSeconds: 10, timeoutSeconds: 5 }
          lifecycle:
            # The Service stops sending requests before the server stops taking them.
            preStop: { exec: { command: [sleep, '5'] } }
          # Two versions are in memory during a swap.
          resources:
            requests: { cpu: '2', memory: 2Gi }
            limits: { memory: 4Gi }
          securityContext:
            { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: [ALL] } }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: data, emptyDir: {} }
        - { name: tmp, emptyDir: {} }
---
apiVersion: v1
kind: Service
metadata:
  name: tenfold-serve
spec:
  selector: { app: tenfold-serve }
  ports:
    - { name: http, port: 80, targetPort: http }
