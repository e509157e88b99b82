package io.backspool.model;

/** Records that were safely stored can no longer be read. */
public final class DamageException extends BackspoolException {
    private final Damage damage;

    /** An error that describes the damage, followed by advice on what to do. */
    public DamageException(Damage damage, String advice) {
        super(damage + " " + advice);
        this.damage = damage;
    }

    /** Where the damage is, and what it took. */
    public Damage damage() {
        return damage;
    }
}
