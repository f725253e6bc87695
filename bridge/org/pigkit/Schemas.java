package org.pigkit;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.pig.ResourceSchema.ResourceFieldSchema;
import org.apache.pig.ResourceSchema;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.logicalLayer.schema.Schema;

/** Carries schemas between Pig and `pigkit.schema.Field`. Pig's own parser would refuse a column named `group`. */
public final class Schemas {
    private static final ResourceFieldSchema[] NONE = {};

    private Schemas() {}

    public static ResourceSchema of(ResourceFieldSchema... fields) {
        return new ResourceSchema().setFields(fields);
    }

    /** A tuple's fields, a bag's one tuple, or a map's one value; none where the schema leaves them open. */
    public static ResourceFieldSchema[] inside(ResourceFieldSchema field) {
        boolean isOpen = field == null || field.getSchema() == null || field.getSchema().getFields() == null;
        return isOpen ? NONE : field.getSchema().getFields();
    }

    /** From a bag of (name, type, bag of the fields inside), as `pigkit.schema.Field` has them. */
    public static ResourceFieldSchema[] fromPython(Object described) throws IOException {
        List<ResourceFieldSchema> fields = new ArrayList<>();
        for (Tuple each : (DataBag) described) {
            ResourceFieldSchema field = new ResourceFieldSchema().setName((String) each.get(0));
            field.setType(DataType.findTypeByName((String) each.get(1)));
            ResourceFieldSchema[] inside = fromPython(each.get(2));
            if (inside.length > 0 && field.getType() == DataType.BAG) {
                field.setSchema(of(new ResourceFieldSchema().setType(DataType.TUPLE).setSchema(of(inside))));
            } else if (inside.length > 0) {
                field.setSchema(of(inside));
            }
            fields.add(field);
        }
        return fields.toArray(NONE);
    }

    /** As `pigkit.schema.parse_schema` reads it. */
    public static String text(Schema schema) {
        return text(new ResourceSchema(schema).getFields());
    }

    public static String text(ResourceFieldSchema[] fields) {
        List<String> texts = new ArrayList<>();
        for (ResourceFieldSchema field : fields) {
            texts.add((field.getName() == null ? "" : spelt(field.getName()) + ":") + typeText(field));
        }
        return String.join(", ", texts);
    }

    /** Pig names a relation that has no alias as in `30-3::x`, and a Java loader can give a column any name. */
    private static String spelt(String name) {
        String plain = name.replaceAll("[\\s,(){}\\[\\]]|(?<!:):(?!:)", "_");
        return !plain.isEmpty() && Character.isLetter(plain.charAt(0)) ? plain : "c" + plain;
    }

    private static String typeText(ResourceFieldSchema field) {
        switch (field.getType()) {
            case DataType.TUPLE:
                return "(" + text(inside(field)) + ")";
            case DataType.BAG:
                ResourceFieldSchema[] row = inside(field);
                boolean lacksTuple = row.length > 1 || (row.length == 1 && row[0].getType() != DataType.TUPLE);
                return lacksTuple ? "{(" + text(row) + ")}" : "{" + text(row) + "}";
            case DataType.MAP:
                return "[" + text(inside(field)) + "]";
            case DataType.NULL:
            case DataType.UNKNOWN:
                return "bytearray";
            default:
                return DataType.findTypeName(field.getType());
        }
    }
}
