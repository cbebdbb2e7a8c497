' Cells as typed arrays, which cross COM several times as fast as Variants. The other half is packing.py.
Option Explicit
Option Private Module

' Leads each request, so that Python can refuse an add-in that would misread the reply.
Public Const PACKING_MARK As String = "2:"

Private Const KIND_NUMBER As Byte = 0
Private Const KIND_EMPTY As Byte = 1
Private Const KIND_FALSE As Byte = 2
Private Const KIND_TRUE As Byte = 3
Private Const KIND_TEXT As Byte = 4
Private Const KIND_LISTED As Byte = 5
' An error's kind is its CVErr number less this.
Private Const ERROR_SHIFT As Long = 1900

' firstEmpty is set to the place of the first empty cell, counted from 0 down the columns, or to -1.
Public Function PackedCells(ByRef values As Variant, Optional ByRef firstEmpty As Long) As Variant
    Dim kinds() As Byte, numbers() As Double, texts() As String, entry As Variant
    Dim size As Long, place As Long, numberCount As Long, textCount As Long
    If Not IsArray(values) Then
        PackedCells = PackedCells(Array(values), firstEmpty)
        Exit Function
    End If

    size = HeightOf(values) * WidthOf(values)
    ReDim kinds(0 To size - 1)
    ' Slot 0 is spare, because VBA has no array of no elements.
    ReDim numbers(0 To size)
    ReDim texts(0 To size)
    firstEmpty = -1
    For Each entry In values
        Select Case VarType(entry)
            Case vbDouble, vbInteger, vbLong, vbSingle, vbCurrency, vbDate
                numberCount = numberCount + 1
                numbers(numberCount) = entry
            Case vbString
                kinds(place) = KIND_TEXT
                textCount = textCount + 1
                texts(textCount) = entry
            Case vbEmpty
                kinds(place) = KIND_EMPTY
                If firstEmpty < 0 Then firstEmpty = place
            Case vbBoolean
                If entry Then kinds(place) = KIND_TRUE Else kinds(place) = KIND_FALSE
            Case vbError
                kinds(place) = CLng(entry) - ERROR_SHIFT
            Case Else
                kinds(place) = xlErrValue - ERROR_SHIFT
        End Select
        place = place + 1
    Next
    ReDim Preserve numbers(0 To numberCount)
    ReDim Preserve texts(0 To textCount)
    PackedCells = Array(HeightOf(values), WidthOf(values), kinds, numbers, Join(texts, SeparatorFor(texts)))
End Function

' One cell comes back as a plain value, because a text inside an array may have only 255 characters.
Public Function UnpackedCells(ByRef packed As Variant) As Variant
    Dim kinds() As Byte, numbers() As Double, texts() As String, values() As Variant
    Dim rowCount As Long, columnCount As Long, r As Long, c As Long
    Dim place As Long, numberCount As Long, textCount As Long
    If Not IsArray(packed) Then
        UnpackedCells = packed
        Exit Function
    End If
    rowCount = packed(0)
    columnCount = packed(1)
    kinds = packed(2)
    numbers = packed(3)
    If Len(packed(4)) > 0 Then texts = Split(packed(4), Left$(packed(4), 1))

    ReDim values(1 To rowCount, 1 To columnCount)
    For c = 1 To columnCount
        For r = 1 To rowCount
            Select Case kinds(place)
                Case KIND_NUMBER
                    numberCount = numberCount + 1
                    values(r, c) = numbers(numberCount)
                Case KIND_TEXT
                    textCount = textCount + 1
                    values(r, c) = texts(textCount)
                Case KIND_LISTED
                    numberCount = numberCount + 1
                    values(r, c) = texts(CLng(numbers(numberCount)))
                Case KIND_EMPTY
                    ' Excel would show Empty as 0.
                    values(r, c) = ""
                Case KIND_FALSE, KIND_TRUE
                    values(r, c) = (kinds(place) = KIND_TRUE)
                Case Else
                    values(r, c) = CVErr(kinds(place) + ERROR_SHIFT)
            End Select
            place = place + 1
        Next
    Next
    If place = 1 Then UnpackedCells = values(1, 1) Else UnpackedCells = values
End Function

' Excel hands over one row of constants, such as {1,2,3}, with a single dimension.
Public Function HeightOf(ByRef values As Variant) As Long
    HeightOf = 1
    If HasTwoDimensions(values) Then HeightOf = UBound(values, 1) - LBound(values, 1) + 1
End Function

Private Function WidthOf(ByRef values As Variant) As Long
    If HasTwoDimensions(values) Then
        WidthOf = UBound(values, 2) - LBound(values, 2) + 1
    Else
        WidthOf = UBound(values, 1) - LBound(values, 1) + 1
    End If
End Function

Private Function HasTwoDimensions(ByRef values As Variant) As Boolean
    On Error GoTo fewer
    HasTwoDimensions = (UBound(values, 2) >= LBound(values, 2))
fewer:
End Function

Private Function SeparatorFor(ByRef texts() As String) As String
    Dim everything As String, code As Long
    everything = Join(texts, "")
    code = 1
    Do While InStr(1, everything, ChrW$(code), vbBinaryCompare) > 0
        code = code + 1
    Loop
    SeparatorFor = ChrW$(code)
End Function
