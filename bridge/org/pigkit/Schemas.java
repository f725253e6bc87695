package org.pigkit;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.pig.ResourceSchema.ResourceFieldSchema;
import org.apache.pig.ResourceSchema;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.logicalLayer.schema.Schema;

/**
 * Carries schemas between Pig and a worker, both ways as (name, type, fields inside) for each field.
 *
 * <p>Text would not do, as Pig's own parser refuses a column named `group`.
 */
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

    /** Null where Pig does not know the schema. */
    public static List<Object> toPython(Schema schema) {
        return schema == null ? null : toPython(new ResourceSchema(schema).getFields());
    }

    public static List<Object> toPython(ResourceFieldSchema[] fields) {
        List<Object> described = new ArrayList<>();
        for (ResourceFieldSchema field : fields) {
            byte type = field.getType();
            ResourceFieldSchema[] inside = inside(field);
            boolean wrapsRow = type == DataType.BAG && inside.length == 1 && inside[0].getType() == DataType.TUPLE;
            String typeName = type == DataType.NULL || type == DataType.UNKNOWN ? "bytearray" : DataType.findTypeName(type);
            String name = field.getName() == null ? null : plainName(field.getName());
            described.add(Arrays.asList(name, typeName, toPython(wrapsRow ? inside(inside[0]) : inside)));
        }
        return described;
    }

    /** Pig names a relation that has no alias as in `30-3::x`, and a Java loader can give a column any name. */
    private static String plainName(String name) {
        String plain = name.replaceAll("[\\s,(){}\\[\\]]|(?<!:):(?!:)", "_");
        return !plain.isEmpty() && Character.isLetter(plain.charAt(0)) ? plain : "c" + plain;
    }
}
