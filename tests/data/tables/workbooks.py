"""Small workbooks as bytes."""

import io
import zipfile

import openpyxl


def workbook(sheets, percent_column=None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
            if percent_column:
                sheet.cell(sheet.max_row, percent_column).number_format = "0%"
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def ods(rows_xml):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml",
            '<office:document-content><office:body><office:spreadsheet><table:table table:name="S">'
            f"{rows_xml}</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    return file.getvalue()
