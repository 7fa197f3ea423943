<?xml version="1.0"?>
<!-- Passes: a web service without any data keeps its SLO while one of its two replicas is killed or hangs, because
     the proxy tries the other. -->
<configuration>
  <property name="load.threshold.error.ratio" value="0.01"/>
  <property name="load.threshold.p99" value="1s"/>
  <property name="load.threshold.window" value="fault"/>

  <property name="action.provider" value="FileActionProvider"/>
  <property name="policy" value="OneByOneActionPolicy"/>
  <property name="rounds" value="2"/>
  <property name="var.retry.on" value="error timeout"/>
  <property name="var.nginx" value="/usr/sbin/nginx -p . -e stderr -c nginx.conf -g 'daemon off; pid nginx.pid;'"/>
  <property name="var.no.files" value="access_log off; client_body_temp_path t; proxy_temp_path t;
                                       fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;"/>

  <cluster lab="true">
    <node name="proxy" faults="false"/>
    <service name="web" nodes="n1,n2" port="8080">
      <file path="nginx.conf">
        events {}
        http {
          ${var.no.files}
          server { listen 8080; return 200 "from ${node.name}"; }
        }
      </file>
      <start>exec ${var.nginx}</start>
    </service>
    <service name="proxy" nodes="proxy" port="8000" needs="web">
      <file path="nginx.conf">
        events {}
        http {
          ${var.no.files}
          upstream web { server n1:8080 max_fails=0; server n2:8080 max_fails=0; }
          proxy_connect_timeout 400ms;
          proxy_read_timeout 400ms;
          proxy_next_upstream ${var.retry.on};
          server { listen 8000; location / { proxy_pass http://web; } }
        }
      </file>
      <start>exec ${var.nginx}</start>
    </service>
  </cluster>

  <load connections="64" rate="100">
    <http name="page" url="http://proxy:8000/"/>
  </load>

  <task name="kill a replica"><action type="KillProcess" service="web" at="1s" duration="2s"/></task>
  <task name="hang a replica"><action type="PauseProcess" service="web" at="1s" duration="2s"/></task>
</configuration>
