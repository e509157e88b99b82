package io.backspool.bench;

/** A group of measurements. It checks every contestant's answers, and throws if one is wrong. */
interface Suite {
    void run(Lab lab) throws Exception;
}
