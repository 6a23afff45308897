"""The types under PodTemplateSpec in Kubernetes 1.34. Written by `make schema`: do not edit.

A type is its name and its fields, up to a semicolon. `[]T` is a list and `[a,b]T` one keyed by the fields a and b, with
`=` before a key's default. `{}T` is a mapping with free keys, `A|B` an enumeration, and `!` marks a required field.
"""

# ruff: noqa: E501
TABLE = """
AWSElasticBlockStoreVolumeSource fsType:string partition:integer readOnly:boolean volumeID:string!; Affinity nodeAffinity:NodeAffinity podAffinity:PodAffinity
 podAntiAffinity:PodAntiAffinity; AppArmorProfile localhostProfile:string type:Localhost|RuntimeDefault|Unconfined!; AzureDiskVolumeSource cachingMode:None
|ReadOnly|ReadWrite diskName:string! diskURI:string! fsType:string kind:Dedicated|Managed|Shared readOnly:boolean; AzureFileVolumeSource readOnly:boolean
 secretName:string! shareName:string!; CSIVolumeSource driver:string! fsType:string nodePublishSecretRef:LocalObjectReference readOnly:boolean
 volumeAttributes:{}string; Capabilities add:[]string drop:[]string; CephFSVolumeSource monitors:[]string! path:string readOnly:boolean secretFile:string
 secretRef:LocalObjectReference user:string; CinderVolumeSource fsType:string readOnly:boolean secretRef:LocalObjectReference volumeID:string!;
 ClusterTrustBundleProjection labelSelector:LabelSelector name:string optional:boolean path:string! signerName:string; ConfigMapEnvSource name:string
 optional:boolean; ConfigMapKeySelector key:string! name:string optional:boolean; ConfigMapProjection items:[]KeyToPath name:string optional:boolean;
 ConfigMapVolumeSource defaultMode:integer items:[]KeyToPath name:string optional:boolean; Container args:[]string command:[]string env:[name]EnvVar
 envFrom:[]EnvFromSource image:string imagePullPolicy:Always|IfNotPresent|Never lifecycle:Lifecycle livenessProbe:Probe name:string!
 ports:[containerPort,protocol=TCP]ContainerPort readinessProbe:Probe resizePolicy:[]ContainerResizePolicy resources:ResourceRequirements restartPolicy:string
 restartPolicyRules:[]ContainerRestartRule securityContext:SecurityContext startupProbe:Probe stdin:boolean stdinOnce:boolean terminationMessagePath:string
 terminationMessagePolicy:FallbackToLogsOnError|File tty:boolean volumeDevices:[devicePath]VolumeDevice volumeMounts:[mountPath]VolumeMount workingDir:string;
 ContainerPort containerPort:integer! hostIP:string hostPort:integer name:string protocol:SCTP|TCP|UDP; ContainerResizePolicy resourceName:string!
 restartPolicy:string!; ContainerRestartRule action:string! exitCodes:ContainerRestartRuleOnExitCodes; ContainerRestartRuleOnExitCodes operator:string!
 values:[]integer; DownwardAPIProjection items:[]DownwardAPIVolumeFile; DownwardAPIVolumeFile fieldRef:ObjectFieldSelector mode:integer path:string!
 resourceFieldRef:ResourceFieldSelector; DownwardAPIVolumeSource defaultMode:integer items:[]DownwardAPIVolumeFile; EmptyDirVolumeSource medium:string
 sizeLimit:quantity; EnvFromSource configMapRef:ConfigMapEnvSource prefix:string secretRef:SecretEnvSource; EnvVar name:string! value:string
 valueFrom:EnvVarSource; EnvVarSource configMapKeyRef:ConfigMapKeySelector fieldRef:ObjectFieldSelector fileKeyRef:FileKeySelector
 resourceFieldRef:ResourceFieldSelector secretKeyRef:SecretKeySelector; EphemeralContainer args:[]string command:[]string env:[name]EnvVar
 envFrom:[]EnvFromSource image:string imagePullPolicy:Always|IfNotPresent|Never lifecycle:Lifecycle livenessProbe:Probe name:string!
 ports:[containerPort,protocol=TCP]ContainerPort readinessProbe:Probe resizePolicy:[]ContainerResizePolicy resources:ResourceRequirements restartPolicy:string
 restartPolicyRules:[]ContainerRestartRule securityContext:SecurityContext startupProbe:Probe stdin:boolean stdinOnce:boolean targetContainerName:string
 terminationMessagePath:string terminationMessagePolicy:FallbackToLogsOnError|File tty:boolean volumeDevices:[devicePath]VolumeDevice
 volumeMounts:[mountPath]VolumeMount workingDir:string; EphemeralVolumeSource volumeClaimTemplate:PersistentVolumeClaimTemplate; ExecAction command:[]string;
 FCVolumeSource fsType:string lun:integer readOnly:boolean targetWWNs:[]string wwids:[]string; FileKeySelector key:string! optional:boolean path:string!
 volumeName:string!; FlexVolumeSource driver:string! fsType:string options:{}string readOnly:boolean secretRef:LocalObjectReference; FlockerVolumeSource
 datasetName:string datasetUUID:string; GCEPersistentDiskVolumeSource fsType:string partition:integer pdName:string! readOnly:boolean; GRPCAction port:integer!
 service:string; GitRepoVolumeSource directory:string repository:string! revision:string; GlusterfsVolumeSource endpoints:string! path:string! readOnly:boolean;
 HTTPGetAction host:string httpHeaders:[]HTTPHeader path:string port:int-or-string! scheme:HTTP|HTTPS; HTTPHeader name:string! value:string!; HostAlias
 hostnames:[]string ip:string!; HostPathVolumeSource path:string! type:|BlockDevice|CharDevice|Directory|DirectoryOrCreate|File|FileOrCreate|Socket;
 ISCSIVolumeSource chapAuthDiscovery:boolean chapAuthSession:boolean fsType:string initiatorName:string iqn:string! iscsiInterface:string lun:integer!
 portals:[]string readOnly:boolean secretRef:LocalObjectReference targetPortal:string!; ImageVolumeSource pullPolicy:Always|IfNotPresent|Never reference:string;
 KeyToPath key:string! mode:integer path:string!; LabelSelector matchExpressions:[]LabelSelectorRequirement matchLabels:{}string; LabelSelectorRequirement
 key:string! operator:string! values:[]string; Lifecycle postStart:LifecycleHandler preStop:LifecycleHandler stopSignal:SIGABRT|SIGALRM|SIGBUS|SIGCHLD|SIGCLD
|SIGCONT|SIGFPE|SIGHUP|SIGILL|SIGINT|SIGIO|SIGIOT|SIGKILL|SIGPIPE|SIGPOLL|SIGPROF|SIGPWR|SIGQUIT|SIGRTMAX|SIGRTMAX-1|SIGRTMAX-10|SIGRTMAX-11|SIGRTMAX-12
|SIGRTMAX-13|SIGRTMAX-14|SIGRTMAX-2|SIGRTMAX-3|SIGRTMAX-4|SIGRTMAX-5|SIGRTMAX-6|SIGRTMAX-7|SIGRTMAX-8|SIGRTMAX-9|SIGRTMIN|SIGRTMIN+1|SIGRTMIN+10|SIGRTMIN+11
|SIGRTMIN+12|SIGRTMIN+13|SIGRTMIN+14|SIGRTMIN+15|SIGRTMIN+2|SIGRTMIN+3|SIGRTMIN+4|SIGRTMIN+5|SIGRTMIN+6|SIGRTMIN+7|SIGRTMIN+8|SIGRTMIN+9|SIGSEGV|SIGSTKFLT
|SIGSTOP|SIGSYS|SIGTERM|SIGTRAP|SIGTSTP|SIGTTIN|SIGTTOU|SIGURG|SIGUSR1|SIGUSR2|SIGVTALRM|SIGWINCH|SIGXCPU|SIGXFSZ; LifecycleHandler exec:ExecAction
 httpGet:HTTPGetAction sleep:SleepAction tcpSocket:TCPSocketAction; LocalObjectReference name:string; ManagedFieldsEntry apiVersion:string fieldsType:string
 fieldsV1:any manager:string operation:string subresource:string time:string; NFSVolumeSource path:string! readOnly:boolean server:string!; NodeAffinity
 preferredDuringSchedulingIgnoredDuringExecution:[]PreferredSchedulingTerm requiredDuringSchedulingIgnoredDuringExecution:NodeSelector; NodeSelector
 nodeSelectorTerms:[]NodeSelectorTerm!; NodeSelectorRequirement key:string! operator:DoesNotExist|Exists|Gt|In|Lt|NotIn! values:[]string; NodeSelectorTerm
 matchExpressions:[]NodeSelectorRequirement matchFields:[]NodeSelectorRequirement; ObjectFieldSelector apiVersion:string fieldPath:string!; ObjectMeta
 annotations:{}string creationTimestamp:string deletionGracePeriodSeconds:integer deletionTimestamp:string finalizers:[]string generateName:string
 generation:integer labels:{}string managedFields:[]ManagedFieldsEntry name:string namespace:string ownerReferences:[uid]OwnerReference resourceVersion:string
 selfLink:string uid:string; OwnerReference apiVersion:string! blockOwnerDeletion:boolean controller:boolean kind:string! name:string! uid:string!;
 PersistentVolumeClaimSpec accessModes:[]ReadOnlyMany|ReadWriteMany|ReadWriteOnce|ReadWriteOncePod dataSource:TypedLocalObjectReference
 dataSourceRef:TypedObjectReference resources:VolumeResourceRequirements selector:LabelSelector storageClassName:string volumeAttributesClassName:string
 volumeMode:Block|Filesystem volumeName:string; PersistentVolumeClaimTemplate metadata:ObjectMeta spec:PersistentVolumeClaimSpec!;
 PersistentVolumeClaimVolumeSource claimName:string! readOnly:boolean; PhotonPersistentDiskVolumeSource fsType:string pdID:string!; PodAffinity
 preferredDuringSchedulingIgnoredDuringExecution:[]WeightedPodAffinityTerm requiredDuringSchedulingIgnoredDuringExecution:[]PodAffinityTerm; PodAffinityTerm
 labelSelector:LabelSelector matchLabelKeys:[]string mismatchLabelKeys:[]string namespaceSelector:LabelSelector namespaces:[]string topologyKey:string!;
 PodAntiAffinity preferredDuringSchedulingIgnoredDuringExecution:[]WeightedPodAffinityTerm requiredDuringSchedulingIgnoredDuringExecution:[]PodAffinityTerm;
 PodCertificateProjection certificateChainPath:string credentialBundlePath:string keyPath:string keyType:string! maxExpirationSeconds:integer
 signerName:string!; PodDNSConfig nameservers:[]string options:[]PodDNSConfigOption searches:[]string; PodDNSConfigOption name:string value:string; PodOS
 name:string!; PodReadinessGate conditionType:string!; PodResourceClaim name:string! resourceClaimName:string resourceClaimTemplateName:string;
 PodSchedulingGate name:string!; PodSecurityContext appArmorProfile:AppArmorProfile fsGroup:integer fsGroupChangePolicy:Always|OnRootMismatch runAsGroup:integer
 runAsNonRoot:boolean runAsUser:integer seLinuxChangePolicy:string seLinuxOptions:SELinuxOptions seccompProfile:SeccompProfile supplementalGroups:[]integer
 supplementalGroupsPolicy:Merge|Strict sysctls:[]Sysctl windowsOptions:WindowsSecurityContextOptions; PodSpec activeDeadlineSeconds:integer affinity:Affinity
 automountServiceAccountToken:boolean containers:[name]Container! dnsConfig:PodDNSConfig dnsPolicy:ClusterFirst|ClusterFirstWithHostNet|Default|None
 enableServiceLinks:boolean ephemeralContainers:[name]EphemeralContainer hostAliases:[ip]HostAlias hostIPC:boolean hostNetwork:boolean hostPID:boolean
 hostUsers:boolean hostname:string hostnameOverride:string imagePullSecrets:[name]LocalObjectReference initContainers:[name]Container nodeName:string
 nodeSelector:{}string os:PodOS overhead:{}quantity preemptionPolicy:Never|PreemptLowerPriority priority:integer priorityClassName:string
 readinessGates:[]PodReadinessGate resourceClaims:[name]PodResourceClaim resources:ResourceRequirements restartPolicy:Always|Never|OnFailure
 runtimeClassName:string schedulerName:string schedulingGates:[name]PodSchedulingGate securityContext:PodSecurityContext serviceAccount:string
 serviceAccountName:string setHostnameAsFQDN:boolean shareProcessNamespace:boolean subdomain:string terminationGracePeriodSeconds:integer
 tolerations:[]Toleration topologySpreadConstraints:[topologyKey,whenUnsatisfiable]TopologySpreadConstraint volumes:[name]Volume; PodTemplateSpec
 metadata:ObjectMeta spec:PodSpec; PortworxVolumeSource fsType:string readOnly:boolean volumeID:string!; PreferredSchedulingTerm preference:NodeSelectorTerm!
 weight:integer!; Probe exec:ExecAction failureThreshold:integer grpc:GRPCAction httpGet:HTTPGetAction initialDelaySeconds:integer periodSeconds:integer
 successThreshold:integer tcpSocket:TCPSocketAction terminationGracePeriodSeconds:integer timeoutSeconds:integer; ProjectedVolumeSource defaultMode:integer
 sources:[]VolumeProjection; QuobyteVolumeSource group:string readOnly:boolean registry:string! tenant:string user:string volume:string!; RBDVolumeSource
 fsType:string image:string! keyring:string monitors:[]string! pool:string readOnly:boolean secretRef:LocalObjectReference user:string; ResourceClaim
 name:string! request:string; ResourceFieldSelector containerName:string divisor:quantity resource:string!; ResourceRequirements claims:[name]ResourceClaim
 limits:{}quantity requests:{}quantity; SELinuxOptions level:string role:string type:string user:string; ScaleIOVolumeSource fsType:string gateway:string!
 protectionDomain:string readOnly:boolean secretRef:LocalObjectReference! sslEnabled:boolean storageMode:string storagePool:string system:string!
 volumeName:string; SeccompProfile localhostProfile:string type:Localhost|RuntimeDefault|Unconfined!; SecretEnvSource name:string optional:boolean;
 SecretKeySelector key:string! name:string optional:boolean; SecretProjection items:[]KeyToPath name:string optional:boolean; SecretVolumeSource
 defaultMode:integer items:[]KeyToPath optional:boolean secretName:string; SecurityContext allowPrivilegeEscalation:boolean appArmorProfile:AppArmorProfile
 capabilities:Capabilities privileged:boolean procMount:Default|Unmasked readOnlyRootFilesystem:boolean runAsGroup:integer runAsNonRoot:boolean
 runAsUser:integer seLinuxOptions:SELinuxOptions seccompProfile:SeccompProfile windowsOptions:WindowsSecurityContextOptions; ServiceAccountTokenProjection
 audience:string expirationSeconds:integer path:string!; SleepAction seconds:integer!; StorageOSVolumeSource fsType:string readOnly:boolean
 secretRef:LocalObjectReference volumeName:string volumeNamespace:string; Sysctl name:string! value:string!; TCPSocketAction host:string port:int-or-string!;
 Toleration effect:NoExecute|NoSchedule|PreferNoSchedule key:string operator:Equal|Exists tolerationSeconds:integer value:string; TopologySpreadConstraint
 labelSelector:LabelSelector matchLabelKeys:[]string maxSkew:integer! minDomains:integer nodeAffinityPolicy:Honor|Ignore nodeTaintsPolicy:Honor|Ignore
 topologyKey:string! whenUnsatisfiable:DoNotSchedule|ScheduleAnyway!; TypedLocalObjectReference apiGroup:string kind:string! name:string!; TypedObjectReference
 apiGroup:string kind:string! name:string! namespace:string; Volume awsElasticBlockStore:AWSElasticBlockStoreVolumeSource azureDisk:AzureDiskVolumeSource
 azureFile:AzureFileVolumeSource cephfs:CephFSVolumeSource cinder:CinderVolumeSource configMap:ConfigMapVolumeSource csi:CSIVolumeSource
 downwardAPI:DownwardAPIVolumeSource emptyDir:EmptyDirVolumeSource ephemeral:EphemeralVolumeSource fc:FCVolumeSource flexVolume:FlexVolumeSource
 flocker:FlockerVolumeSource gcePersistentDisk:GCEPersistentDiskVolumeSource gitRepo:GitRepoVolumeSource glusterfs:GlusterfsVolumeSource
 hostPath:HostPathVolumeSource image:ImageVolumeSource iscsi:ISCSIVolumeSource name:string! nfs:NFSVolumeSource
 persistentVolumeClaim:PersistentVolumeClaimVolumeSource photonPersistentDisk:PhotonPersistentDiskVolumeSource portworxVolume:PortworxVolumeSource
 projected:ProjectedVolumeSource quobyte:QuobyteVolumeSource rbd:RBDVolumeSource scaleIO:ScaleIOVolumeSource secret:SecretVolumeSource
 storageos:StorageOSVolumeSource vsphereVolume:VsphereVirtualDiskVolumeSource; VolumeDevice devicePath:string! name:string!; VolumeMount mountPath:string!
 mountPropagation:Bidirectional|HostToContainer|None name:string! readOnly:boolean recursiveReadOnly:string subPath:string subPathExpr:string; VolumeProjection
 clusterTrustBundle:ClusterTrustBundleProjection configMap:ConfigMapProjection downwardAPI:DownwardAPIProjection podCertificate:PodCertificateProjection
 secret:SecretProjection serviceAccountToken:ServiceAccountTokenProjection; VolumeResourceRequirements limits:{}quantity requests:{}quantity;
 VsphereVirtualDiskVolumeSource fsType:string storagePolicyID:string storagePolicyName:string volumePath:string!; WeightedPodAffinityTerm
 podAffinityTerm:PodAffinityTerm! weight:integer!; WindowsSecurityContextOptions gmsaCredentialSpec:string gmsaCredentialSpecName:string hostProcess:boolean
 runAsUserName:string
"""
