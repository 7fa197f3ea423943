<?xml version="1.0"?>
<!-- The etcd example with TLS and authentication, as a user who is not root. run.sh makes the certificate. -->
<configuration>
  <property name="system" value="etcd"/>
  <property name="rounds" value="6"/>
  <property name="action.duration" value="3s"/>
  <property name="client.user" value="tester"/>
  <property name="client.password.file" value="password"/>
  <property name="client.tls.ca" value="cert.pem"/>

  <cluster lab="true">
    <service name="etcd" nodes="n1,n2,n3" port="2379">
      <start>
        exec etcd --name ${node.name} --data-dir data --log-level warn --bcrypt-cost 4 \
          --cert-file ${conf.dir}/cert.pem --key-file ${conf.dir}/key.pem \
          --listen-client-urls https://${node.address}:2379 --advertise-client-urls https://${node.address}:2379 \
          --listen-peer-urls http://${node.address}:2380 --initial-advertise-peer-urls http://${node.address}:2380 \
          --initial-cluster n1=http://${n1.address}:2380,n2=http://${n2.address}:2380,n3=http://${n3.address}:2380
      </start>
      <started>
        set -e
        export ETCDCTL_ENDPOINTS=https://${node.address}:2379 ETCDCTL_CACERT=${conf.dir}/cert.pem
        etcdctl --dial-timeout 30s --command-timeout 30s user add root:barley
        etcdctl user add tester:sesame
        etcdctl role add tests
        etcdctl role grant-permission tests readwrite failover/ --prefix
        etcdctl user grant-role tester tests
        etcdctl auth enable
      </started>
    </service>
  </cluster>
</configuration>
