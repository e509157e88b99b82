/** Backspool's extension points. */
module io.backspool.spi {
    requires static org.jspecify;

    exports io.backspool.spi;
}
