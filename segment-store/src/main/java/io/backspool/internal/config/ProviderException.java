package io.backspool.internal.config;

import io.backspool.model.BackspoolException;

/** An index format, roll policy or retention policy threw an exception or returned an invalid result. */
public final class ProviderException extends BackspoolException {
    /** An error that names the provider, and the setting that chooses it. */
    public ProviderException(String setting, String provider, Throwable cause) {
        super(
                "The provider '" + provider + "' (" + setting + ") failed: " + cause + ". No record is lost. Mend the"
                        + " provider, or choose another.",
                cause);
    }
}
