package io.backspool.text.internal.json;

/** When bytes are written in base64. */
public enum ByteEncoding {
    /** Only if they are not UTF-8, or hold a NUL. */
    AUTO,
    /** Always. */
    BASE64
}
