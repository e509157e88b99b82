<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.backspool</groupId>
    <artifactId>backspool</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>restore</artifactId>
  <description>Plans and carries out restores of archived records to Kafka.</description>

  <dependencies>
    <dependency>
      <groupId>io.backspool</groupId>
      <artifactId>segment-store</artifactId>
    </dependency>
    <dependency>
      <groupId>io.backspool</groupId>
      <artifactId>text</artifactId>
    </dependency>
    <dependency>
      <groupId>io.backspool</groupId>
      <artifactId>cluster-state</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-clients</artifactId>
      <version>${kafka.version}</version>
    </dependency>
    <!-- Kafka's client needs these two for OAUTHBEARER, and does not bring them. -->
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
      <version>2.22.4</version>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>org.bitbucket.b_c</groupId>
      <artifactId>jose4j</artifactId>
      <version>0.9.6</version>
      <scope>runtime</scope>
    </dependency>
  </dependencies>
</project>
