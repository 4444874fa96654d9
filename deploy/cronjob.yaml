# A report each Monday, kept on a volume for half a year. Set the image and the args, then:
#   kubectl apply -n snug -f cronjob.yaml
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: snug-reports
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 1Gi
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: snug-report
spec:
  schedule: "17 5 * * 1"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 1
      activeDeadlineSeconds: 3600
      template:
        spec:
          serviceAccountName: snug
          restartPolicy: Never
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            runAsGroup: 65532
            fsGroup: 65532
            seccompProfile:
              type: RuntimeDefault
          containers:
            - name: snug
              image: registry.example/snug:0.1.0
              # Flags of `snug report`. With rbac-namespace.yaml, leave out the first.
              args:
                - --all-namespaces
                - --prometheus=http://prometheus-operated.monitoring:9090
              command:
                - sh
                - -c
                - |
                  set -eu
                  name=snug-$(date -u +%F)
                  status=0
                  snug report --out new.html "$@" || status=$?
                  # With 3, a read failed. The page says what it lacks, and the Job tries once more.
                  if [ "$status" = 3 ]; then mv new.html "$name-partial.html"; fi
                  if [ "$status" != 0 ]; then exit "$status"; fi
                  cp new.html "$name.html"
                  mv new.html latest.html
                  find . -maxdepth 1 -name 'snug-*.html' -mtime +182 -delete
                - sh
              workingDir: /reports
              resources:
                requests:
                  cpu: 500m
                  memory: 1Gi
                limits:
                  memory: 2Gi
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities:
                  drop: [ALL]
              volumeMounts:
                - name: reports
                  mountPath: /reports
          volumes:
            - name: reports
              persistentVolumeClaim:
                claimName: snug-reports
