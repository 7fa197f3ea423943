<?xml version="1.0"?>
<!-- The faults among which a bug's own are hidden, for the shrinker to find again. Kept short, they are too brief
     to cause an election. -->
<configuration>
  <action type="PauseProcess" target="role:follower"/>
  <action type="PauseProcess" target="role:leader"/>
  <action type="Partition" target="role:follower"/>
  <action type="NetworkDelay" target="random" delay="3ms"/>
  <action type="NetworkLoss" target="random" percent="2"/>
</configuration>
