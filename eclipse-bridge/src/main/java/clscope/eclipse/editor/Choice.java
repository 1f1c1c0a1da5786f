package clscope.eclipse.editor;

import org.eclipse.jface.text.IDocument;
import org.eclipse.jface.text.contentassist.ICompletionProposal;
import org.eclipse.jface.text.contentassist.IContextInformation;
import org.eclipse.swt.graphics.Image;
import org.eclipse.swt.graphics.Point;

/** A proposal that needs only a label and an effect. */
interface Choice extends ICompletionProposal {
  @Override
  default Point getSelection(IDocument document) {
    return null;
  }

  @Override
  default String getAdditionalProposalInfo() {
    return null;
  }

  @Override
  default Image getImage() {
    return null;
  }

  @Override
  default IContextInformation getContextInformation() {
    return null;
  }
}
