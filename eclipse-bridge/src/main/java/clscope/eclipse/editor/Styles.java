package clscope.eclipse.editor;

import clscope.eclipse.Places;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.jface.text.Document;
import org.eclipse.jface.text.IDocument;
import org.eclipse.lsp4j.Position;
import org.eclipse.lsp4j.SemanticTokensLegend;
import org.eclipse.swt.SWT;
import org.eclipse.swt.custom.StyleRange;
import org.eclipse.swt.graphics.Color;

/** Gives each character of a text a style: C's literals from here, and names from the server. */
final class Styles {
  /** Group N of {@link #LEXICAL} has style N. */
  private enum Style {
    PLAIN(0, 0, SWT.NORMAL),
    COMMENT(0x3f7f5f, 0x8f9a8f, SWT.NORMAL),
    STRING(0x2a00ff, 0x17c6a3, SWT.NORMAL),
    NUMBER(0x005f87, 0x7fb4e0, SWT.NORMAL),
    KEYWORD(0x7f0055, 0xe08a45, SWT.BOLD),
    TYPE(0x005032, 0x5fc0e8, SWT.BOLD),
    FUNCTION(0x642880, 0xa7ec21, SWT.NORMAL),
    MACRO(0x8a4b00, 0xd7a0e8, SWT.NORMAL),
    FIELD(0x0000c0, 0x66e1f8, SWT.NORMAL),
    GLOBAL(0x0b5cad, 0x79abff, SWT.NORMAL),
    LOCAL(0xb3400a, 0xffb070, SWT.NORMAL),
    CONSTANT(0x0b5cad, 0x79abff, SWT.ITALIC);

    private final int onLight;
    private final int onDark;
    private final int font;

    Style(int onLight, int onDark, int font) {
      this.onLight = onLight;
      this.onDark = onDark;
      this.font = font;
    }
  }

  private static final Style[] ALL = Style.values();
  private static final Pattern LEXICAL =
      Pattern.compile(
          "(//.*|/\\*(?s:.*?)(?:\\*/|\\z))"
              + "|(\"(?:[^\"\\\\\\n]++|\\\\.)*+\"?|'(?:[^'\\\\\\n]++|\\\\.)*+')"
              + "|((?<!\\w)\\.?\\d(?:[eEpP][+-]|[\\w.])*+)"
              + "|(^[ \\t]*#[ \\t]*\\w+)",
          Pattern.MULTILINE);

  private Styles() {}

  static byte[] lexical(String text) {
    byte[] styles = new byte[text.length()];
    Matcher token = LEXICAL.matcher(text);
    while (token.find()) {
      byte group = 1;
      while (token.start(group) < 0) {
        group++;
      }
      Arrays.fill(styles, token.start(), token.end(), group);
    }
    return styles;
  }

  /** Each semantic token is five numbers, with its place relative to the last token's. */
  static byte[] semantic(String text, SemanticTokensLegend legend, List<Integer> tokens) {
    byte[] styles = lexical(text);
    IDocument lines = new Document(text);
    int line = 0;
    int column = 0;
    for (int i = 0; i < tokens.size(); i += 5) {
      line += tokens.get(i);
      column = tokens.get(i + 1) + (tokens.get(i) == 0 ? column : 0);
      int start = Places.offset(lines, new Position(line, column));
      int end = Math.min(styles.length, start + tokens.get(i + 2));
      Style style = styleOf(legend, tokens.get(i + 3), tokens.get(i + 4));
      Arrays.fill(styles, start, end, (byte) style.ordinal());
    }
    return styles;
  }

  static StyleRange range(int start, int end, byte index, boolean dark) {
    Style style = ALL[index];
    int rgb = dark ? style.onDark : style.onLight;
    Color colour = style == Style.PLAIN ? null : new Color(rgb >> 16, rgb >> 8 & 255, rgb & 255);
    return new StyleRange(start, end - start, colour, null, style.font);
  }

  private static Style styleOf(SemanticTokensLegend legend, int type, int modifiers) {
    return switch (legend.getTokenTypes().get(type)) {
      case "comment" -> Style.COMMENT;
      case "keyword", "modifier" -> Style.KEYWORD;
      case "type", "struct", "class", "enum", "namespace" -> Style.TYPE;
      case "function", "method" -> Style.FUNCTION;
      case "macro", "enumMember" -> Style.MACRO;
      case "property" -> Style.FIELD;
      default -> styleOf(legend.getTokenModifiers(), modifiers);
    };
  }

  private static Style styleOf(List<String> names, int modifiers) {
    for (int bit = 0; bit < names.size(); bit++) {
      Style style =
          switch ((modifiers >> bit & 1) == 0 ? "" : names.get(bit)) {
            case "global" -> Style.GLOBAL;
            case "local" -> Style.LOCAL;
            case "constant" -> Style.CONSTANT;
            default -> Style.PLAIN;
          };
      if (style != Style.PLAIN) {
        return style;
      }
    }
    return Style.PLAIN;
  }
}
