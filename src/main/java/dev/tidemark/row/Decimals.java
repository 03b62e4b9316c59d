package dev.tidemark.row;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;

/**
 * Reads and writes PostgreSQL's binary {@code numeric}. It has four 16-bit header fields (digit count, weight, sign and
 * scale), followed by digits in base 10,000. The weight is the power of 10,000 of the first digit. For example,
 * 12345.60 has the digits 1, 2345 and 6000, the weight 1 and the scale 2.
 */
final class Decimals {
    private static final int HEADER = 8;
    private static final int SCALE_AT = 6;
    private static final int BASE = 10_000;
    private static final int NEGATIVE = 0x4000;
    private static final int DIGITS_IN_LONG = 4;
    private static final int MAX_DECIMALS_IN_LONG = 18;

    private Decimals() {}

    /** Throws {@link ArithmeticException} for NaN and the infinities, which only an expression can make. */
    static BigDecimal read(byte[] bytes, int at) {
        if (unsigned(bytes, at + 4) > NEGATIVE) {
            throw new ArithmeticException("not a finite number");
        }
        int count = unsigned(bytes, at);
        int weight = (short) CopyFormat.SHORT.get(bytes, at + 2);
        int scale = (count - 1 - weight) * 4;
        BigDecimal value;
        if (count <= DIGITS_IN_LONG) {
            long unscaled = 0;
            for (int i = 0; i < count; i++) {
                unscaled = unscaled * BASE + unsigned(bytes, at + HEADER + 2 * i);
            }
            value = BigDecimal.valueOf(unscaled, scale);
        } else {
            StringBuilder digits = new StringBuilder(4 * count);
            for (int i = 0; i < count; i++) {
                digits.append(Integer.toString(BASE + unsigned(bytes, at + HEADER + 2 * i)), 1, 5);
            }
            value = new BigDecimal(new BigInteger(digits.toString()), scale);
        }
        value = value.setScale(unsigned(bytes, at + SCALE_AT), RoundingMode.UNNECESSARY);
        return unsigned(bytes, at + 4) == NEGATIVE ? value.negate() : value;
    }

    static void write(BigDecimal value, RowWriter out) {
        int padding = Math.floorMod(-value.scale(), 4);
        int[] digits = value.precision() + padding <= MAX_DECIMALS_IN_LONG
                ? digits(Math.abs(
                        value.scaleByPowerOfTen(value.scale() + padding).longValue()))
                : digits(value.unscaledValue().abs() + "0".repeat(padding));
        int groups = digits.length;
        int count = groups;
        while (count > 0 && digits[count - 1] == 0) {
            count--;
        }
        out.putInt(HEADER + 2 * count);
        out.putShort(count);
        out.putShort(count == 0 ? 0 : groups - 1 - (value.scale() + padding) / 4);
        out.putShort(value.signum() < 0 ? NEGATIVE : 0);
        out.putShort(Math.max(0, value.scale()));
        for (int i = 0; i < count; i++) {
            out.putShort(digits[i]);
        }
    }

    private static int[] digits(long number) {
        int groups = 1;
        for (long rest = number / BASE; rest > 0; rest /= BASE) {
            groups++;
        }
        int[] digits = new int[groups];
        for (long rest = number; groups > 0; rest /= BASE) {
            digits[--groups] = (int) (rest % BASE);
        }
        return digits;
    }

    private static int[] digits(String number) {
        int[] digits = new int[(number.length() + 3) / 4];
        for (int i = 0, end = number.length() - 4 * (digits.length - 1); i < digits.length; i++, end += 4) {
            digits[i] = Integer.parseInt(number, Math.max(0, end - 4), end, 10);
        }
        return digits;
    }

    /**
     * Lowers an encoded value's scale, in place, to the least that keeps the value. 2.50 and 2.5 differ only in the
     * scale field, so afterwards they have the same bytes.
     */
    static void dropTrailingZeros(byte[] bytes, int at) {
        int count = unsigned(bytes, at);
        int scale = 0;
        if (count > 0) {
            scale = (count - 1 - (short) CopyFormat.SHORT.get(bytes, at + 2)) * 4;
            for (int last = unsigned(bytes, at + HEADER + 2 * (count - 1)); last % 10 == 0; last /= 10) {
                scale--;
            }
        }
        CopyFormat.SHORT.set(bytes, at + SCALE_AT, (short) Math.max(0, scale));
    }

    private static int unsigned(byte[] bytes, int at) {
        return Short.toUnsignedInt((short) CopyFormat.SHORT.get(bytes, at));
    }
}
